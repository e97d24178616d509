;; run 3
;; A stuffed location gives way to a newer one until a rule changes it; set-visloc-default as a command and as a request.
(clear-all)

(define-model visual-overstuffing
(sgp :seed (5 0) :overstuff-visual-location t :unstuff-visual-location 0.4)
(set-visloc-default screen-x highest)
(chunk-type task step)
(goal-focus (isa task step 1))
(p change-it
   =goal> step 1
   =visual-location> > screen-x 250
 ==>
   =goal> step 2
   =visual-location> color red)
(p prefer-the-top
   =goal> step 2
   =visual-location> color red
 ==>
   =goal> step 3
   +visual-location> isa set-visloc-default screen-y lowest)
(spp prefer-the-top :at 0.25)
)
