;; run 10
;; Searching by slot, extreme and finst; a sound that ends while located; failure and clear.
(clear-all)
(define-model audio-search
  (set-audloc-default kind speech)
  (new-tone-sound 400 0.1)
  (new-tone-sound 2000 0.9 0.02)

  (chunk-type task step)
  (goal-focus (step 1))

  (p find-word
    =goal> step 1
  ==>
    =goal> step 2
    +aural-location> kind word)

  (p find-first
    =goal> step 2
    ?aural-location> state error
  ==>
    =goal> step 3
    +aural-location> onset lowest)

  (p attend
    =goal> step 3
    =aural-location> pitch low
    ?aural-location> attended nil
  ==>
    =goal> step 4
    +aural> event =aural-location)

  (p find-other
    =goal> step 4
    =aural>
  ==>
    =goal> step 5
    +aural-location> :attended nil :finished nil)

  (p hear-it-end
    =goal> step 5
    =aural-location> duration =seconds
    ?aural-location> finished t
  ==>
    =goal> step 6
    !output! (=seconds))

  (p find-playing
    =goal> step 6
  ==>
    =goal> step 7
    +aural-location> :finished nil)

  (p give-up
    =goal> step 7
    ?aural-location> buffer failure
  ==>
    =goal> step 8
    +aural> cmd clear))
