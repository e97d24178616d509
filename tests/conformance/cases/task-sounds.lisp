;; run 5
;; Sounds that a task plays: a tone, a digit, a word, and one with slots of its own.
(define-model task-sounds
  (sgp :seed (1 0) :do-not-harvest goal)
  (chunk-type task step)
  (define-chunks (start step 0))
  (goal-focus start)
  (chunk-type noise loudness source)
  (define-chunks (bark) (dog) (animal))
  (p attend =goal> =aural-location> kind =k location =l ?aural> state free
    ==> +aural> event =aural-location !output! (=k =l))
  (p hear =goal> =aural> content =c source nil ==> !output! (=c))
  (p know =goal> =aural> content =c source =s loudness nil ==> !output! (=c =s)))
