;; run 1
;; with :delete-visicon-chunks nil, current outlasts its item
(clear-all)
(define-model m
(sgp :seed (1 0) :delete-visicon-chunks nil) (chunk-type job step) (goal-focus (step 1))
(p look =goal> step 1 =visual-location> ==> =goal> step 2
   +visual> cmd move-attention screen-pos =visual-location)
(p search =goal> step 2 =visual-location> ==> =goal> step 3 +visual-location> screen-y current))
