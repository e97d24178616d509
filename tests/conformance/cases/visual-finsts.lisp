;; run 3
;; assign-finst, clear-all-finsts, the limit on finsts and their span, and the last-command query.
(clear-all)

(define-model visual-finsts
(sgp :seed (6 0) :visual-num-finsts 2 :visual-finst-span 0.3)
(chunk-type task step)
(goal-focus (isa task step 1))
(p mark
   =goal> step 1
   =visual-location>
 ==>
   =goal> step 2
   +visual> cmd assign-finst location =visual-location
   +visual-location> :attended nil screen-x lowest)
(p mark-another
   =goal> step 2
   =visual-location>
 ==>
   =goal> step 3
   +visual> cmd assign-finst location =visual-location
   +visual-location> :attended nil screen-x lowest)
(p mark-a-third
   =goal> step 3
   =visual-location>
 ==>
   =goal> step 4
   +visual> cmd assign-finst location =visual-location
   =visual-location>)
(p first-is-free-again
   =goal> step 4
   ?visual> last-command assign-finst
   ?visual-location> attended t
 ==>
   =goal> step 5
   +visual-location> :attended nil)
(p but-is-not-new
   =goal> step 5
   =visual-location>
   ?visual-location> attended nil - attended new
 ==>
   =goal> step 6
   +visual> cmd clear-all-finsts)
(p none-is-marked
   =goal> step 6
 ==>
   =goal> step 7
   +visual-location> :attended t)
)
