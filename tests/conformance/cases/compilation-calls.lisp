;; run 5
;; Safe calls survive, a first rule's random !safe-bind! becomes its value, and outputs are reversed.
(clear-all)

(define-model compilation-calls
(sgp :esc t :epl t :nu 1 :seed (5 0))
(chunk-type game step round sides throw total)
(goal-focus (step 1 round 0 sides 6))
(p throw =goal> step 1 sides =s !safe-eval! (> =s 1)
 ==> !safe-bind! =t (act-r-random =s) !output! (shaking) !output! (threw =t) =goal> step 2 throw =t)
(p score =goal> step 2 throw =t round =r !safe-bind! =bonus (* =r 10)
 ==> !safe-bind! =sum (+ =t =bonus) !output! (scored =sum) =goal> step 3 total =sum)
(p again =goal> step 3 round =r < round 2 ==> !bind! =n (+ =r 1) =goal> step 1 round =n)
)
