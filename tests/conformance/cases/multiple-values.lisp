;; run 0.25
;; !mv-bind! in conditions and actions, with nil and with too few values. It blocks compilation.
(clear-all)

(defun one-and-nil () (values 1 nil))
(defun digits (n) (floor n 10))

(define-model multiple-values
(sgp :esc t :epl t)
(chunk-type task step number)
(goal-focus (step 2 number 47))
(p never-nil =goal> step 2 !mv-bind! (=a =b) (one-and-nil) ==> -goal>)
(p never-too-few =goal> step 2 !mv-bind! (=a =b =c) (floor 5 2) ==> -goal>)
(p never-unequal =goal> step =a !mv-bind! (=a =b) (floor 7 2) ==> -goal>)
(p split =goal> step 2 number =n !eval! (> =ones =tens) !mv-bind! (=tens =ones) (digits =n)
 ==> !output! (=tens =ones) =goal> step 5 number =ones)
(p halve =goal> step 5 number =n
 ==> !output! (=half =rest =a =b =c) !mv-bind! (=half =rest) (round =n 2)
     !mv-bind! (=a =b =c) (one-and-nil) =goal> step 2 number 19))
