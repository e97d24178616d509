;; run 5
;; :ignore-buffers keeps chunks out of memory, and a second setting replaces the first.
(clear-all)
(define-model ignore-buffers
(sgp :esc t :bll 0.5 :rt -2 :lf 0.2 :ignore-buffers (goal))
(sgp :ignore-buffers (imaginal retrieval))
(chunk-type task step item)
(add-dm (fact item 1))
(goal-focus (step 1))
(p make =goal> step 1 ==> =goal> step 2 +imaginal> item 2 +retrieval> item 1)
(p drop =goal> step 2 =imaginal> =retrieval> ==> +goal> step 3 item =imaginal +retrieval> item 2)
(p forgotten =goal> step 3 ?retrieval> buffer failure ==> =goal> step 4 +retrieval> item 1)
(p unrehearsed =goal> step 4 =retrieval> ==> =goal> step 5 +retrieval> step 2))
