;; run 1
;; chunks stored without :mas get no spreading from :mas-value
(clear-all)
(define-model m
(sgp :esc t :ga 1 :lf .1) (chunk-type job step v) (define-chunks x) (add-dm (k v x))
(goal-focus (step 1 v x))
(p ask =goal> step 1 ==> =goal> step 2 +retrieval> v x :mas-value 3))
