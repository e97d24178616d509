;; run 2
;; the order of buffers and of slots, as warnings of negative strengths show it
(clear-all)
(define-model m
(sgp :esc t :mas .1 :ga 1 :retrieval-activation 1 :rt -5 :lf .1)
(chunk-type job step a b c) (define-chunks x y z) (add-dm (k a x b y c z))
(goal-focus (step 1 a x b y))
(p make =goal> step 1 ==> =goal> step 2 a nil +imaginal> c z a x step 9)
(p store =goal> step 2 =imaginal> ==> =goal> step 3 a x +retrieval> step 9)
(p copy =goal> step 3 =retrieval> ==> =goal> step 4 +imaginal> =retrieval)
(p ask =goal> step 4 =imaginal> ==> =goal> step 5 =imaginal> +retrieval> b y))
