;; run 1
;; an indirect change reads its chunk before the rule's other changes
(clear-all)
(define-model m
(chunk-type job step v) (goal-focus (step 1 v 1)) (set-buffer-chunk 'imaginal '(v 7))
(p copy =goal> step 1 =imaginal> ==> =goal> step 2 v 5 =imaginal> =goal)
(p show =goal> step 2 =imaginal> v =v ==> =goal> step 3 !output! =v))
