;; run 0.2
;; Lisp arithmetic in 32-bit floats and ratios, and the directives of format.
(clear-all)

(define-model lisp-formats
(chunk-type sum a b)
(goal-focus (a 7 b 2.675))
(p show =goal> a =a b =b
 ==>
   !bind! =third (/ =a 3)
   !bind! =mixed (* =third 1e7)
   !bind! =rest (mod (- =a) =b)
   !bind! =logarithm (log =a)
   !bind! =word (case =a ((1 2) "few") (7 "seven") (t "many"))
   !bind! =items (remove 2 (list 1 2 =a))
   !output! (=third =mixed =rest =logarithm =word)
   !output! ("~,2f|~6,1f|~3,2f|~$|~f" =b =b 0.125 =a =third)
   !output! ("~5d|~5,'0d|~:d|~@d|~8a|~8@a|~s" =a =a 1234567 =a =word =word =word)
   !output! ("~{~a~^, ~}" =items)
   !eval! (model-output "half is ~a" (/ =a 2.0))
   -goal>)
)
