;; run 2
;; Variables and functions beside the model, Lisp that builds it, and ACT-R's commands in rules.
(clear-all)

(defparameter *latency* 0.04)
(defvar *words* '((dog . 3) (horse . 5) (ox . 2)))
(defvar *total* 0)

(defun tally (n &optional (weight 1) &key (bonus 0))
  "Adds to the total."
  (declare (ignorable n))
  (when (> n 4) (return-from tally 'long))
  (incf *total* (+ (* n weight) bonus)))
(defun doubled () (* 2 *total*))
(defun letters (&rest words) (reduce #'+ (mapcar (lambda (w) (length (string w))) words)))
(add-act-r-command "count-letters" 'letters)

(define-model lisp-definitions
(sgp :esc t)
(sgp-fct (list :lf *latency*))
(chunk-type task step last)
(chunk-type word name size)
(define-chunks ask wait dog horse ox)
(define-chunks (again step 9))
(setf *total* 0)
(dolist (pair *words*)
  (add-dm-fct `((,(intern (format nil "W-~a" (car pair))) name ,(car pair) size ,(cdr pair)))))
(goal-focus (step ask))
(p ask =goal> step ask ==> =goal> step wait +retrieval> - name nil :recently-retrieved nil)
(p add =goal> step wait =retrieval> name =n size =s
 ==> !bind! =sum (tally =s 2 :bonus 1)
     !bind! =letters ("count-letters" =n fixed (car '(abc)))
     !bind! =seen (let ((*total* 100)) (doubled))
     !bind! =new (new-name trial)
     !output! (=sum =letters =seen =new)
     !eval! (mod-focus step ask) !eval! (mod-focus-fct (list 'last =n)))
(p done =goal> step wait ?retrieval> buffer failure
 ==> !eval! (model-output "~a ~a ~a" (doubled) (chunk-slot-value-fct (buffer-read 'goal) 'last)
                          (chunk-slot-value w-ox size))
     !eval! (goal-focus again))
(p end =goal> step 9 ==> -goal>)
(eval `(spp ask :at ,(* 2 *latency*)))
)
