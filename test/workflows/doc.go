// Package workflows holds the workflows in the docs to what they promise.
package workflows
