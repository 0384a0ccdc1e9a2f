name: fastseg
display_name: fastseg
categories: [Segmentation]
contributions:
  commands:
    - id: fastseg.strokes
      title: Cut from strokes
      python_name: fastseg._napari.strokes:StrokesPanel
    - id: fastseg.livewire
      title: Livewire
      python_name: fastseg._napari.livewire:LivewirePanel
    - id: fastseg.hierarchy
      title: Hierarchy of regions
      python_name: fastseg._napari.hierarchy:HierarchyPanel
    - id: fastseg.methods
      title: Edges, superpixels, clusters
      python_name: fastseg._napari.methods:MethodsPanel
  widgets:
    - command: fastseg.strokes
      display_name: Cut from strokes
    - command: fastseg.livewire
      display_name: Livewire
    - command: fastseg.hierarchy
      display_name: Hierarchy of regions
    - command: fastseg.methods
      display_name: Edges, superpixels, clusters
