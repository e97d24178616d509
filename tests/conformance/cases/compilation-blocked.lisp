;; run 10
;; Each step but the last is a pair that must not join, so the one learned rule is PRODUCTION0.
(clear-all)

(define-model compilation-blocked
(sgp :esc t :epl t :nu 1 :lf 0.1)
(chunk-type job step done)
(chunk-type pad mark)
(goal-focus (step 1))
(p ask =goal> step 1 ==> =goal> step 2 +retrieval> mark 9)
(p failed =goal> step 2 ?retrieval> buffer failure ==> =goal> step 3 +imaginal> mark 1)
(p harvest =goal> step 3 =imaginal> mark 1 ==> =goal> step 4)
(p clear =goal> step 4 ==> =goal> step 5 -retrieval>)
(p overwrite =goal> step 5 ==> =goal> step 6 @imaginal> mark 2)
(p change =goal> step 6 =imaginal> ==> =goal> step 7 *imaginal> mark 3)
(p read-too-soon =goal> step 7 =imaginal> mark =m ==> =goal> step 8 =imaginal>)
(p negate =goal> step 8 - done t ==> =goal> step 9)
(p nearly =goal> step 9 ?imaginal> state free ==> =goal> step 10)
(p finish =goal> step 10 ==> =goal> step 11)
(p repeat =goal> step 11 done nil !eval! t ==> =goal> step 9 done t)
)
