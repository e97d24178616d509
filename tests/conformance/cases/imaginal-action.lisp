;; run 2
;; Simple and generic actions, a failure, and requests that are refused.
(defun turn () 'turned)
(defun give-up () nil)
(defun show-slot (slot) (model-output "~a" slot) (set-imaginal-free))
(defun refuse () (set-imaginal-error) (set-imaginal-free))
(define-model imaginal-action
  (sgp :seed (1 0) :do-not-harvest goal)
  (chunk-type task step)
  (define-chunks (start step 0))
  (goal-focus start)
  (define-chunks (turned step 90))
  (p simple =goal> step 0 ==> =goal> step 1 +imaginal-action> action turn simple t)
  (p too-soon =goal> step 1 ?imaginal-action> state busy
    ==> =goal> step 2 +imaginal-action> action turn simple t)
  (p generic =goal> step 2 =imaginal> step =angle
    ==> =goal> step 3 =imaginal> !output! (=angle)
    +imaginal-action> isa generic-action action show-slot slots (step))
  (p nothing =goal> step 3 ==> =goal> step 4 +imaginal-action> isa simple-action action give-up)
  (p failed =goal> step 4 ?imaginal> state error buffer failure ?imaginal-action> state error
    ==> =goal> step 5 +imaginal-action> action refuse)
  (p recover =goal> step 5 ?imaginal> state error ==> =goal> step 6 +imaginal> step 1)
  (p no-action =goal> step 6 ?imaginal-action> state free - state error
    ==> =goal> step 7 +imaginal-action> step 1))
