;; run 2
;; With :auto-attend, two searches in a row give two overlapping shifts, and a failed search gives none.
(clear-all)

(define-model visual-auto-attend-overlap
(sgp :seed (9 0) :auto-attend t)
(chunk-type task step)
(goal-focus (isa task step 1))
(p find-left
   =goal> step 1
 ==>
   =goal> step 2
   +visual-location> screen-x lowest)
(p find-right
   =goal> step 2
   ?visual> execution busy
 ==>
   =goal> step 3
   +visual-location> screen-x highest)
(p find-red
   =goal> step 3
   ?visual> last-command find-location
 ==>
   =goal> step 4
   +visual-location> color red)
(p read
   =goal> step 4
   =visual> value =word
 ==>
   =goal> step 4
   !output! (=word))
)
