;; run 2
;; commands run under the parameters above them; a creation time counts once :bll is set
(clear-all)
(define-model m
(sgp :esc t :seed (5 0) :rt -3 :lf .2)
(chunk-type job step) (chunk-type fact v) (add-dm (a v 1)) (set-base-levels (a 2 -30))
(new-tone-sound 440 .2 .1) (goal-focus (step 1))
(p ask =goal> step 1 ==> =goal> step 2 +retrieval> v 1 !bind! =r (act-r-random 1000) !output! =r)
(p hear =aural-location> onset =at ==> !output! =at)
(sgp :bll .5 :tone-detect-delay .2 :randomize-time t))
