;; run 4
;; Text in two sizes, lines, buttons and an image, in a window that is installed after them.
(define-model screen-items
  (sgp :seed (1 0) :visual-num-finsts 20 :visual-finst-span 20 :do-not-harvest goal)
  (chunk-type task step)
  (define-chunks (start step 0))
  (goal-focus start)
  (add-word-characters #\_)
  (p find =goal> ?visual-location> buffer empty - state error ?visual> state free buffer empty
    ==> +visual-location> :attended nil screen-x lowest)
  (p attend =goal> =visual-location> kind =k screen-x =x screen-y =y size =s ?visual> state free
    ==> +visual> cmd move-attention screen-pos =visual-location !output! (=k =x =y =s))
  (p read =goal> =visual> value =v ==> !output! (=v))
  (p read-line =goal> =visual> line t value =v end1-x =a end1-y =b end2-x =c end2-y =d
    ==> !output! (=v =a =b =c =d))
  (spp read-line :u 1)
  (sgp :esc t))
