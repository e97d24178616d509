;; run 10
;; With :randomize-time and a seed, preparation and travel vary, and overlapping keys wait their turn.
(clear-all)
(define-model motor-randomized
  (install-device '("motor" "keyboard"))
  (install-device '("motor" "cursor" "mouse"))
  (sgp :seed (7 0) :randomize-time t)

  (chunk-type task step)
  (goal-focus (step 1))

  (p type-h
    =goal> step 1
    ?manual> preparation free
  ==>
    =goal> step 2
    +manual> cmd press-key key h)

  (p type-a
    =goal> step 2
    ?manual> preparation free
  ==>
    =goal> step 3
    +manual> cmd press-key key a)

  (p type-t
    =goal> step 3
    ?manual> preparation free
  ==>
    =goal> step 4
    +manual> cmd press-key key t)

  (p to-mouse
    =goal> step 4
    ?manual> preparation free
  ==>
    =goal> step 5
    +manual> cmd hand-to-mouse)

  (p click
    =goal> step 5
    ?manual> preparation free
  ==>
    =goal> step 6
    +manual> cmd click-mouse))
