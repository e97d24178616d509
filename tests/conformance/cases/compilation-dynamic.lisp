;; run 5
;; A variable slot stays variable unless the other parent names that slot or a retrieval fixes it.
(clear-all)

(define-model compilation-dynamic
(sgp :esc t :epl t :nu 1 :lf 0.1)
(chunk-type order number field)
(chunk-type form step round field town street copy)
(define-chunks town street oslo)
(add-dm (o1 number 1 field street))
(goal-focus (step 1 round 0 field town))
(p fill =goal> step 1 field =f ==> =goal> step 2 =f oslo)
(p read-back =goal> step 2 town =v ==> =goal> step 3 copy =v)
(p look-up =goal> step 3 field =g =g =v ==> =goal> step 4 +retrieval> number 1)
(p obey =goal> step 4 copy =v =retrieval> field =h ==> =goal> step 5 =h =v)
(p again =goal> step 5 round =r < round 3 ==> !bind! =n (+ =r 1) =goal> step 1 round =n)
)
