package packs

import "sync"

// maxIndexed bounds the index in a process that meets ever new program names.
const maxIndexed = 1024

type ruleForm struct {
	*Form
	rule *Rule
}

// index holds only the programs that have been named, since filling it for all
// of them would slow every start.
var index struct {
	sync.Mutex
	forms map[string][]ruleForm
}

// formsOf returns the forms for a program, in the order of All.
func formsOf(program string) []ruleForm {
	index.Lock()
	defer index.Unlock()
	forms, known := index.forms[program]
	if known {
		return forms
	}
	for _, pack := range All {
		for _, rule := range pack.Rules {
			for i := range rule.Forms {
				if rule.Forms[i].Program == program {
					forms = append(forms, ruleForm{&rule.Forms[i], rule})
				}
			}
		}
	}
	if index.forms == nil || len(index.forms) == maxIndexed {
		index.forms = map[string][]ruleForm{}
	}
	index.forms[program] = forms
	return forms
}
