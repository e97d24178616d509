;; run 10
;; A learned rule's utility closes in on its parent's, until 32-bit floats stop it short.
(define-model utility-converging-tie
(sgp :esc t :epl t :ul t :iu 3.3 :alpha 0.4)
(chunk-type job step)
(goal-focus (step 1))
(p begin =goal> step 1 ==> =goal> step 2)
(p end =goal> step 2 ==> =goal> step 3)
(p again =goal> step 3 !eval! t ==> =goal> step 1)
)
