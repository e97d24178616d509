;; run 1
;; A late :dat or :iu reaches earlier rules, :do-not-harvest does not, and :mas skips earlier chunks.
(clear-all)

(define-model late-parameters
(sgp :esc t :lf 0.5)
(chunk-type pair cue answer)
(chunk-type quiz step cue)
(define-chunks ask hear again dog bone lead)
(add-dm (early cue dog answer bone))
(p ask =goal> step ask cue =c ==> =goal> step hear +retrieval> cue =c)
(p hear =goal> step hear =retrieval> answer =a ==> !output! =a =goal> step again)
(sgp :dat 0.03 :iu 2 :mas 2 :ga 1 :do-not-harvest retrieval)
(add-dm (late cue dog answer lead))
(p again =goal> step again ==> =goal> step nil +retrieval> answer bone)
(p give-up =goal> step again ==> -goal>)
(spp give-up :u 1)
(p keep =goal> step nil =retrieval> ==> -goal>)
(goal-focus (step ask cue dog))
)
