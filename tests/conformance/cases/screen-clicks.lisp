;; run 6
;; Clicks on buttons and images, with and without an action, and on text.
(define-model screen-clicks
  (sgp :seed (1 0) :visual-num-finsts 20 :visual-finst-span 20 :do-not-harvest goal :needs-mouse t :cursor-noise t)
  (chunk-type task step)
  (define-chunks (start step 0))
  (goal-focus start)
  (start-hand-at-mouse)
  (p find =goal> step 0 ?manual> state free
    ==> =goal> step 1 +visual-location> :attended nil screen-x lowest)
  (p point =goal> step 1 =visual-location> ?visual> state free ?manual> state free
    ==> =goal> step 2 +visual> cmd move-attention screen-pos =visual-location
    +manual> cmd move-cursor loc =visual-location)
  (p click =goal> step 2 ?manual> state free ==> =goal> step 0 +manual> cmd click-mouse))
