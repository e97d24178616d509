;; run 1
;; a chunk that is set above the rules merges under its buffer's name
(clear-all)
(define-model m
(chunk-type job step v) (add-dm (k v 1)) (goal-focus (step 1)) (set-buffer-chunk 'imaginal 'k)
(p keep =goal> step 1 =imaginal> ==> =goal> step 2 v =imaginal !output! =imaginal)
(p show =goal> step 2 v =v ==> =goal> step 3 !output! =v))
