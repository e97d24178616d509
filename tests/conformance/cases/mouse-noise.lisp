;; run 10
;; Noisy cursor moves made in steps, under a seed.
(clear-all)
(define-model mouse-noise
  (install-device '("motor" "cursor" "mouse"))
  (sgp :seed (3 0) :cursor-noise t :incremental-mouse-moves 0.1)
  (start-hand-at-mouse)
  (define-chunks
    (dot screen-x 300 screen-y 40 distance 1080)
    (button screen-x 80 screen-y 260 distance 1080 width 60 height 20)
    (panel screen-pos dot width 200 height 120))

  (chunk-type task step)
  (goal-focus (step 1))

  (p to-button
    =goal> step 1
  ==>
    =goal> step 2
    +manual> cmd move-cursor loc button)

  (p to-panel
    =goal> step 2
  ==>
    =goal> step 3
    +manual> cmd move-cursor object panel)

  (p click
    =goal> step 3
  ==>
    =goal> step 4
    +manual> cmd click-mouse))
