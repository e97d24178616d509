;; run 10
;; Fitts's law for a point, a rectangle and an object; clicks; and requests that the hand cannot serve.
(clear-all)
(define-model mouse-pointing
  (install-device '("motor" "keyboard"))
  (install-device '("motor" "cursor" "mouse"))
  (sgp :cursor-fitts-coeff 0.12 :default-target-width 0.5)
  (set-cursor-position 20 30)
  (define-chunks
    (dot screen-x 300 screen-y 40 distance 1080)
    (button screen-x 80 screen-y 260 distance 1080 width 60 height 20)
    (panel screen-pos dot width 200 height 120))

  (chunk-type task step)
  (goal-focus (step 1))

  (p click-too-soon
    =goal> step 1
  ==>
    =goal> step 2
    +manual> cmd click-mouse)

  (p take-mouse
    =goal> step 2
  ==>
    =goal> step 3
    +manual> cmd hand-to-mouse)

  (p to-dot
    =goal> step 3
    ?manual> preparation free
  ==>
    =goal> step 4
    +manual> cmd move-cursor loc dot)

  (p to-dot-again
    =goal> step 4
    ?manual> preparation free
  ==>
    =goal> step 5
    +manual> cmd move-cursor loc dot)

  (p to-button
    =goal> step 5
  ==>
    =goal> step 6
    +manual> cmd move-cursor loc button)

  (p click
    =goal> step 6
    ?manual> preparation free
  ==>
    =goal> step 7
    +manual> cmd click-mouse)

  (p to-panel
    =goal> step 7
  ==>
    =goal> step 8
    +manual> cmd move-cursor object panel)

  (p type-with-mouse-hand
    =goal> step 8
  ==>
    =goal> step 9
    +manual> cmd press-key key j)

  (p let-go
    =goal> step 9
  ==>
    =goal> step 10
    +manual> cmd hand-to-home))
