;; run 5
;; Items that are added, changed and removed one by one: re-encoding, finsts and scene changes.
(define-model screen-changes
  (sgp :seed (1 0) :visual-num-finsts 20 :visual-finst-span 20 :do-not-harvest goal :scene-change-threshold 0.5)
  (chunk-type task step)
  (define-chunks (start step 0))
  (goal-focus start)
  (p find =goal> ?visual-location> buffer empty - state error ?visual> state free buffer empty
    ==> +visual-location> :attended nil screen-x lowest)
  (p attend =goal> =visual-location> kind =k screen-x =x screen-y =y size =s ?visual> state free
    ==> +visual> cmd move-attention screen-pos =visual-location !output! (=k =x =y =s))
  (p read =goal> =visual> value =v ==> !output! (=v))
  (p notice =goal> step 0 ?visual> scene-change t ==> =goal> step 1)
  (p settle =goal> step 1 ?visual> scene-change nil ==> =goal> step 0))
