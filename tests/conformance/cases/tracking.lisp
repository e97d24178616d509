;; run 4
;; Tracking an item that moves and changes, with both buffers harvested or replaced, until it goes.
(define-model tracking
  (sgp :seed (1 0) :visual-num-finsts 20 :visual-finst-span 20 :do-not-harvest goal)
  (chunk-type task step)
  (define-chunks (start step 0))
  (goal-focus start)
  (p attend =goal> step 0 =visual-location> ?visual> state free
    ==> =goal> step 1 +visual> cmd move-attention screen-pos =visual-location)
  (p track =goal> step 1 =visual> ?visual> state free ==> =goal> step 2 +visual> cmd start-tracking)
  (p passed =goal> step 2 =visual-location> > screen-x 400 screen-x =x =visual> value =v
    ==> =goal> step 3 !output! (=v =x))
  (p look-away =goal> step 3 =visual> value "y" screen-pos =p
    ==> =goal> step 4 =visual> +visual-location> screen-x highest !output! (=p))
  (p lost =goal> step 4 ?visual> state error ==> =goal> step 5 +visual-location> :attended nil)
  (p attend-again =goal> step 5 =visual-location> ?visual> state free
    ==> =goal> step 6 +visual> cmd move-attention screen-pos =visual-location)
  (p track-again =goal> step 6 =visual> ?visual> state free
    ==> =goal> step 7 +visual> cmd start-tracking)
  (p stop =goal> step 7 ?visual> state busy ==> =goal> step 8 +visual> cmd clear)
  (p track-nothing =goal> step 8 ?visual> state free ==> =goal> step 9 +visual> cmd start-tracking))
