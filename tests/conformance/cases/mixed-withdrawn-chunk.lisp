;; run 1
;; A sound's location leaves its buffer between the selection and the firing of a rule that changes it.
(define-model mixed-withdrawn-chunk
(sgp :unstuff-aural-location 0.02)
(chunk-type task step)
(new-tone-sound 500 0.1 0)
(goal-focus (step 1))
(p mark =goal> step 1 =aural-location> ==> =goal> step 2 =aural-location> location internal)
)
