;; run 6
;; Changes fold into + and * requests, waiting queries go, and a kept =retrieval stands for its source.
(clear-all)

(define-model compilation-requests
(sgp :esc t :epl t :nu 1 :lf 0.1)
(chunk-type fact word)
(chunk-type job step round)
(chunk-type pad word found)
(add-dm (cat word "cat"))
(goal-focus (step 1 round 0))
(p new-goal =goal> step 1 round =r ==> +goal> step 2 round =r)
(p open-pad =goal> step 2 ==> *goal> step 3 +imaginal> word "cat")
(p wait =goal> step 3 ?imaginal> state busy ==> =goal> step 4)
(p recall =goal> step 4 =imaginal> word =w ==> =goal> step 5 =imaginal> +retrieval> word =w)
(p note =goal> step 5 =retrieval> =imaginal> ==> =goal> step 6 *imaginal> found =retrieval)
(p again =goal> step 6 round =r < round 3 =imaginal> found cat ?imaginal> state free
 ==> !bind! =n (+ =r 1) =goal> step 1 round =n)
)
