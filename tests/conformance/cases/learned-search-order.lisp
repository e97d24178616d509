;; run 0.4
;; a learned rule's request is sorted by slot, which reorders lowest and highest
(clear-all)
(define-model m
(sgp :esc t :seed (1 0) :epl t :nu 1) (chunk-type job step) (goal-focus (step 1))
(p start =goal> step 1 ==> =goal> step 2)
(p find =goal> step 2 ==> =goal> step 3 +visual-location> screen-y lowest screen-x lowest)
(p again =goal> step 3 ==> =goal> step 1 !eval! t))
