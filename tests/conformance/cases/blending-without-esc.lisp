;; run 1
;; with :esc nil a blend matches strictly, yet scores its matches by :mp
(clear-all)
(require-extra "blending")
(define-model m
(sgp :mp 2 :ms .25 :tmp 1 :lf .2) (chunk-type job step) (chunk-type fact cue n)
(add-dm (a cue 1 n 2) (b cue 2 n 9)) (goal-focus (step 1))
(p ask =goal> step 1 ==> =goal> step 2 +blending> cue 1)
(p show =blending> n =n ==> !output! =n))
