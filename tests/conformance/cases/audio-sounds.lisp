;; run 10
;; A tone, a digit and a word are stuffed, attended and reported.
(clear-all)
(define-model audio-sounds
  (new-tone-sound 440 0.3 0.1)
  (new-digit-sound 7 1)
  (new-word-sound "elephant" 2.5)

  (p attend
    =aural-location>
  ==>
    +aural> event =aural-location)

  (p report
    =aural> kind =kind content =content
  ==>
    !output! (=kind =content)))
