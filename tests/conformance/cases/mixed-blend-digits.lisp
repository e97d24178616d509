;; run 3
;; Every term of an activation at once, where a blend shows ACT-R's rounding in its last digit.
(require-extra "blending")

(define-model mixed-blend-digits
(sgp :seed (9 0) :esc t :bll 0.4 :ol 2 :blc 0.7 :mas 3.6 :ga 1.7 :mp 1.3 :ans 0.3 :pas 0.2 :lf 2 :rt -5)
(chunk-type sale fruit size price)
(add-dm (apple) (pear) (small) (large)
        (first-sale fruit apple size small price 3)
        (second-sale fruit pear size small price 20)
        (third-sale fruit pear size large price 70))
(set-similarities (apple pear -0.3) (small large -0.7))
(goal-focus (fruit apple size large))
(p guess =goal> fruit =fruit size =size ?blending> state free buffer empty
 ==> +blending> fruit =fruit size =size +retrieval> - price nil)
(p tell =blending> price =price ?retrieval> state free ==> !output! =price @blending>)
)
