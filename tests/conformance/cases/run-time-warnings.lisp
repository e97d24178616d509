;; run 1
;; Symbols that become chunks during the run, and requests that go wrong.
(clear-all)

(define-model run-time-warnings
(sgp :lf 0.5 :do-not-query imaginal)
(chunk-type task step mood)
(add-dm (memo mood 1))
(goal-focus (step 0))
(p coin =goal> step 0
 ==> !bind! =m (if (> 2 1) 'cheerful 'gloomy) =goal> step 1 mood =m +imaginal> mood curious step novel)
(p too-soon =goal> step 1 ==> =goal> step 2 +imaginal> mood 2)
(p twice =goal> step 2 ==> =goal> step 3 +retrieval> mood 2 +retrieval> mood 1)
(p bind-nothing =goal> step 3 ==> !bind! =v nil !eval! (trigger-reward 1) =goal> step 4 mood =v)
(p pull-away =goal> step 4 =imaginal> ==> *goal> step 5 mood restless *imaginal> mood 3 -imaginal>)
)
