;; run 5
;; Seeded noise with partial matching; a comparison reverses the order in which noise is drawn.
(clear-all)
(require-extra "blending")

(define-model blending-noise
(sgp :esc t :seed (7 0) :ans 0.4 :mp 1.5 :lf 0.5 :rt -2)
(chunk-type sale shop price)
(chunk-type job step)
(define-chunks kiosk deli mall)
(add-dm (s1 shop kiosk price 3) (s2 shop deli price 8) (s3 shop mall price 5) (s4 shop kiosk price 4))
(set-similarities (kiosk deli -0.4))
(goal-focus (step 1))
(p estimate =goal> step 1 ==> =goal> step 2 +blending> shop kiosk +retrieval> shop deli)
(p report =goal> step 2 =blending> shop kiosk price =p
 ==> !output! ("~,2f" =p) =goal> step 3 +blending> shop deli > price 3)
(p report-again =goal> step 3 =blending> price =p ==> !output! ("~,2f" =p) =goal> step 4)
)
