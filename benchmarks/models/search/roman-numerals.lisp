;; Read a Roman numeral letter by letter, and say whether it equals the number that follows.
(define-model roman-numerals
(sgp :esc t :lf 0.05)
(chunk-type sum state total before now)
(chunk-type numeral letter worth)
(chunk-type probe amount)
(add-dm (letter "i" worth 1) (letter "v" worth 5) (letter "x" worth 10) (letter "l" worth 50))
(goal-focus (isa sum state clear))
(attend-visual-coordinates 160 106)
(p agree =goal> state compare total =n now =n ?manual> state free
 ==> =goal> state clear +manual> cmd press-key key "j")
(p disagree =goal> state compare total =n - now =n ?manual> state free
 ==> =goal> state clear +manual> cmd press-key key "f")
(p clear =goal> state clear ==> =goal> state read total 0 before 1000 now nil)
(p read-letter =goal> state read =visual> value =l - value "?"
 ==> =goal> state look-up +retrieval> letter =l)
(p read-probe =goal> state read =visual> value "?" amount =n ==> =goal> state compare now =n)
(p note-worth =goal> state look-up =retrieval> worth =w ==> =goal> state order now =w)
(p falling =goal> state order before =b <= now =b ==> =goal> state add)
(p rising =goal> state order before =b > now =b ==> =goal> state undo)
(p take-back =goal> state undo total =t before =b !bind! =n (- =t (* 2 =b))
 ==> =goal> state add total =n)
(p add =goal> state add total =t now =w !bind! =n (+ =t =w)
 ==> =goal> state advance total =n before =w)
(p next-letter =goal> state advance ?manual> state free
 ==> =goal> state read +manual> cmd press-key key "space"))
