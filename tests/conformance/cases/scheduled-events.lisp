;; run 1
;; A task's events among the model's: priorities, ties and levels of the trace.
(define-model scheduled-events
  (sgp :seed (1 0) :do-not-harvest goal)
  (chunk-type task step)
  (define-chunks (start step 0))
  (goal-focus start)
  (p count =goal> step =n < step 4 !bind! =next (+ =n 1) ==> =goal> step =next))
