;; run 10
;; Overstuffing, unstuffing, and attending to a sound that has decayed.
(clear-all)
(define-model audio-decay
  (sgp :sound-decay-time 0.2 :overstuff-aural-location t :unstuff-aural-location 0.6)
  (set-audloc-default onset highest)
  (new-tone-sound 400 0.1)
  (new-tone-sound 2000 0.1 0.2)
  (new-tone-sound 1000 0.1 2)

  (chunk-type task step)
  (goal-focus (step 1))

  (p attend-late
    =goal> step 1
    =aural-location> pitch high
  ==>
    =goal> step 2
    +aural> event =aural-location)

  (p notice
    =goal> step 2
    ?aural> state error
  ==>
    =goal> step 3
    !output! (missed))
  (spp attend-late :at 0.4))
