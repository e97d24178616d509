;;; The model of high_or_low.py. It attends to each tone, and names its pitch aloud.

(clear-all)

(define-model high-or-low
  (sgp :v nil)
  (set-audloc-default location external :attended nil)

  (p listen
     =aural-location>
     ?aural> state free
   ==>
     +aural> event =aural-location)

  (p say-high
     =aural> > content 1000
     ?vocal> state free
   ==>
     +vocal> cmd speak string "high")

  (p say-low
     =aural> <= content 1000
     ?vocal> state free
   ==>
     +vocal> cmd speak string "low"))
