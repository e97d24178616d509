;; run 1.5
;; With :ppm, similar values match at a cost in utility, against :ut and noise.
(clear-all)

(define-model partial-rule-matching
(sgp :seed (3 0) :esc t :ppm 2 :egs 0.4 :ut -1.5)
(chunk-type sorting size)
(define-chunks small medium large)
(set-similarities (small medium -0.3) (medium large -0.4))
(goal-focus (size medium))
(p call-small =goal> size small size =s ==> !output! (=s seems small) =goal> size medium)
(p call-medium =goal> size medium size =s ==> !output! (=s seems medium) =goal> size large)
(p call-large =goal> size large size =s ==> !output! (=s seems large) =goal> size small)
)
