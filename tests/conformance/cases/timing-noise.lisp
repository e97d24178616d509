;; run 2
;; Seeded firing times (:vpft), imaginal delays (:vidt) and temporal ticks.
(clear-all)

(define-model timing-noise
(sgp :seed (21 2) :randomize-time 4 :vpft t :vidt t :time-noise 0.04 :time-master-start-increment 0.05)
(chunk-type timing step waited)
(define-chunks begin wait)
(goal-focus (step begin))
(p start =goal> step begin ==> =goal> step wait +temporal> isa time +imaginal> waited 0)
(p finish =goal> step wait =imaginal> =temporal> ticks =t
 ==> !output! ("took ~d ticks" =t) =goal> step begin -temporal>)
(spp start :at 0.15)
)
