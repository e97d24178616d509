;; run 2
;; Permanent noise is drawn at the first score or copy, between the draws of :ans.
(clear-all)

(define-model permanent-noise
(sgp :seed (7 0) :esc t :pas 0.4 :ans 0.2 :lf 0.1 :rt -3)
(chunk-type note topic serial)
(chunk-type job n busy)
(add-dm (first-note topic 1 serial -1) (second-note topic 1 serial -2) (third-note topic 1 serial -3))
(sdp third-note :permanent-noise 0.25)
(goal-focus (n 0))
(p write =goal> n =n busy nil
 ==> =goal> busy t +imaginal> topic 1 serial =n +retrieval> topic 1)
(p read =goal> n =n busy t =imaginal> =retrieval> serial =s
 ==> !bind! =next (1+ =n) !output! (recalled =s) =goal> n =next busy nil)
)
