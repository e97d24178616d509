;; run 5
;; Chunks blend to the most similar related chunk, unless :do-not-generalize; strings go to a vote.
(clear-all)
(require-extra "blending")

(define-model blending-symbols
(sgp :esc t :tmp 1 :lf 0.2)
(chunk-type grade rank)
(chunk-type meal place heat dish)
(chunk-type job step)
(define-chunks market)
(add-dm (mild rank 1) (medium rank 2) (fiery rank 3)
        (m1 place market heat mild dish "soup") (m2 place market heat fiery dish "curry")
        (m3 place market heat fiery dish "Soup"))
(set-base-levels (m1 0.6))
(set-similarities (mild medium -0.3) (medium fiery -0.3))
(goal-focus (step 1))
(p recall =goal> step 1 ==> =goal> step 2 +blending> place market :do-not-generalize (heat))
(p report =goal> step 2 =blending> heat =h dish =d ==> !output! (=h =d) =goal> step 3 +blending> place market)
(p report-again =goal> step 3 =blending> heat =h ==> !output! =h =goal> step 4)
)
