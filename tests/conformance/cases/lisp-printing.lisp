;; run 1
;; Text that ends in no newline, long lists, symbols that need bars, characters and double floats.
(clear-all)

(define-model lisp-printing
(chunk-type task step letter)
(goal-focus (step 1 letter #\a))
(p lines =goal> step 1 letter #\A letter =letter
 ==> !eval! (format t "x") !eval! (model-output "own line~%") !eval! (format t "y~&~&z~5t")
     !output! (a :b |c d| 3+4 =letter "s" 1d0 (quote x))
     !output! ("~&z ~a" :k) !output! |a b|
     !eval! (progn (prin1 "q") (terpri) (write-line "line") (suppress-warnings (princ 'end)))
     =goal> step 2)
(p lists =goal> step 2
 ==> !bind! =long (loop for i below 40 collect (* i i))
     !bind! =table (loop for i from 1 to 3 collect (loop repeat 12 collect (format nil "w~a" i)))
     !bind! =area (* pi 2.5)
     !output! (squares =long and =table) !output! ("~a ~,3f ~a" =area =area =long)
     =goal> step 3))
