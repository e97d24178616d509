;; run 2
;; Searches relative to the attended place, by the word itself and with &variables; the warnings when nothing is attended.
(clear-all)

(define-model visual-current
(sgp :seed (2 0))
(chunk-type task step)
(goal-focus (isa task step 1))
(p too-early
   =goal> step 1
 ==>
   =goal> step 2
   +visual-location> > screen-x current :nearest current)
(p find-by-word
   =goal> step 2
 ==>
   =goal> step 3
   +visual-location> value "hub")
(p attend
   =goal> step 3
   =visual-location>
 ==>
   =goal> step 4
   +visual> cmd move-attention screen-pos =visual-location)
(p find-to-the-right
   =goal> step 4
   =visual>
 ==>
   =goal> step 5
   +visual-location> > screen-x current :nearest current)
(p find-in-the-column
   =goal> step 5
 ==>
   =goal> step 6
   +visual-location> :attended nil :nearest current-x)
(p find-below-the-diagonal
   =goal> step 6
 ==>
   =goal> step 7
   +visual-location> screen-x &x > screen-y &x)
(p find-all-but-the-top
   =goal> step 7
 ==>
   =goal> step 8
   +visual-location> - screen-y lowest screen-x highest)
)
