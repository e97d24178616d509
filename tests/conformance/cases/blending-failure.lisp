;; run 10
;; No match, a blend below the threshold, a request that aborts another, and no temperature set.
(clear-all)
(require-extra "blending")

(define-model blending-failure
(sgp :esc t :lf 0.5 :rt 0.5)
(chunk-type reading gauge level)
(chunk-type job step)
(add-dm (r1 gauge 1 level 4) (r2 gauge 2 level 6) (r3 gauge 2 level 8))
(goal-focus (step 1))
(p ask-unknown =goal> step 1 ==> =goal> step 2 +blending> gauge 3)
(p ask-weak =goal> step 2 ?blending> state error buffer failure ==> =goal> step 3 +blending> gauge 1)
(p ask-again =goal> step 3 ?blending> state error ==> =goal> step 4 +blending> gauge 1)
(p interrupt =goal> step 4 ?blending> state busy ==> =goal> step 5 +blending> gauge 2)
(p clear-early =goal> step 5 ?blending> state busy ==> =goal> step 6 -blending>)
(p report =goal> step 6 =blending> level =l ?blending> error nil ==> !output! =l =goal> step 7)
)
