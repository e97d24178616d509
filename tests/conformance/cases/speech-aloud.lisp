;; run 10
;; Speaking, repeating, overlapping and jamming, heard by the microphone and by the speaker.
(clear-all)
(define-model speech-aloud
  (install-device '("speech" "microphone"))

  (chunk-type task step)
  (goal-focus (step 1))

  (p greet
    =goal> step 1
  ==>
    =goal> step 2
    +vocal> cmd speak string "hello")

  (p repeat
    =goal> step 2
    ?vocal> preparation free
  ==>
    =goal> step 3
    +vocal> cmd speak string "Hello")

  (p go-on
    =goal> step 3
    ?vocal> preparation free
  ==>
    =goal> step 4
    +vocal> cmd speak string "good morning")

  (p jam
    =goal> step 4
    ?vocal> preparation busy
  ==>
    =goal> step 5
    +vocal> cmd speak string "oops")

  (p forget
    =goal> step 5
    ?vocal> state free
  ==>
    =goal> step 6
    +vocal> cmd clear)

  (p attend
    =aural-location>
  ==>
    +aural> event =aural-location)

  (p report
    =aural> kind =kind content =content
  ==>
    !output! (=kind =content)))
