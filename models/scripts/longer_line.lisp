;;; The model of longer_line.py. It looks at the widest line, and clicks the button beside it.

(clear-all)

(define-model longer-line
  (sgp :v nil :needs-mouse t)
  (chunk-type task step)
  (define-chunks (find) (look) (aim) (point) (click) (done))
  (goal-focus (step find))

  (p find-longest
     =goal> step find
   ==>
     +visual-location> kind line width highest
     =goal> step look)

  (p look-at-line
     =goal> step look
     =visual-location>
     ?visual> state free
   ==>
     +visual> cmd move-attention screen-pos =visual-location
     =goal> step aim)

  (p find-its-button
     =goal> step aim
     =visual>
   ==>
     +visual-location> kind oval :nearest current-y
     =goal> step point)

  (p point-at-button
     =goal> step point
     =visual-location>
     ?manual> state free
   ==>
     +manual> cmd move-cursor loc =visual-location
     =goal> step click)

  (p click-button
     =goal> step click
     ?manual> state free
   ==>
     +manual> cmd click-mouse
     =goal> step done))
