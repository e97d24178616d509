;; run 5
;; Numbers are averaged by recall probability; fixed, ignored and missing slots; the blend is stored.
(clear-all)
(require-extra "blending")

(define-model blending-numbers
(sgp :esc t :tmp 0.5 :lf 0.2)
(chunk-type trip route minutes toll)
(chunk-type job step)
(define-chunks coast hills)
(add-dm (monday route coast minutes 10 toll 2) (tuesday route coast minutes 20) (friday route hills minutes 45))
(set-base-levels (monday 1) (tuesday 0.5))
(goal-focus (step 1))
(p estimate =goal> step 1 ==> =goal> step 2 +blending> route coast)
(p report =goal> step 2 =blending> route =r minutes =m toll =t
 ==> !output! (=r =m =t) =goal> step 3 +blending> < minutes 30 :ignore-slots (route toll))
(p report-again =goal> step 3 =blending> route nil toll nil minutes =m ==> !output! =m =goal> step 4)
)
