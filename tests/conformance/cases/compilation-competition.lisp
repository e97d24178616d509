;; run 6
;; Under seeded noise, learned rules gain utility, inherit a reward and compete with their parents.
(clear-all)

(define-model compilation-competition
(sgp :esc t :epl t :ul t :egs 0.5 :iu 1 :alpha 0.4 :lf 0.1 :seed (11 0))
(chunk-type link from to)
(chunk-type walk step at)
(define-chunks ask wait rest)
(add-dm (l1 from 1 to 2) (l2 from 2 to 1))
(goal-focus (step ask at 1))
(p ask =goal> step ask at =a ==> =goal> step wait +retrieval> from =a - to =a)
(p move =goal> step wait =retrieval> to =b ==> =goal> step rest at =b)
(p rest =goal> step rest !eval! t ==> =goal> step ask)
(spp move :reward 3)
(spp ask :at 0.08)
)
