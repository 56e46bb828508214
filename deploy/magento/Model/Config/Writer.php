<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Config;

use Magento\Framework\Exception\CouldNotSaveException;
use Magento\Framework\Stdlib\ArrayManager;

/**
 * Saves one field as the admin panel would, with its backend model, events and plugins.
 */
class Writer
{
    public function __construct(
        private readonly AdminArea $adminArea,
        private readonly PartialFormFactory $forms,
        private readonly Fields $fields,
        private readonly Values $values,
        private readonly Secrets $secrets,
        private readonly ArrayManager $arrays,
    ) {
    }

    public function save(Field $field, Scope $scope, ?string $value): void
    {
        $inherited = $this->values->inherited($field->path, $scope)->getValue();
        $current = $this->values->current($field->path, $scope)->getValue();
        // Many backend models act on a save but not on a deletion, and would stay at the value that is withdrawn.
        if ($value === null && $field->backendModel() && !in_array($inherited, ['', $current], true)) {
            $this->post($field, $scope, $inherited, inherit: false);
        }
        $this->post($field, $scope, $value ?? $inherited, inherit: $value === null);
    }

    private function post(Field $field, Scope $scope, string $value, bool $inherit): void
    {
        $entry = ['value' => $field->posted($value), 'inherit' => $inherit];
        $data = [
            'section' => strtok($field->formPath, '/'),
            'scope' => $scope->type,
            'scope_id' => $scope->id,
            'groups' => $this->put($this->form($this->schedulers($field, $scope), $scope), $field, $entry),
            'whole_form' => $this->put($this->form($this->neighbours($field), $scope), $field, $entry),
        ];
        $structure = $this->adminArea->structure();
        try {
            $this->adminArea->save(
                fn () => $this->forms->create(['configStructure' => $structure, 'data' => $data])->save()
            );
        } catch (\Exception $error) {
            // Backend models refuse with any class of exception, and the admin panel shows them all.
            throw new CouldNotSaveException(__('%1', $error->getMessage()), $error);
        } finally {
            $this->values->forget();
        }
    }

    /** @return Field[] */
    private function neighbours(Field $field): array
    {
        $section = strtok($field->formPath, '/') . '/';
        return array_filter(
            $this->fields->all(),
            fn (Field $each) => str_starts_with($each->formPath, $section)
                && Settings::isPlain($each)
                && !$this->secrets->whyWithheld($each),
        );
    }

    /**
     * A start time reaches the crontab only when the frequency beside it is saved, so that is saved again as it is.
     *
     * @return Field[]
     */
    private function schedulers(Field $field, Scope $scope): array
    {
        return $field->type() !== 'time' ? [] : array_filter(
            $this->neighbours($field),
            fn (Field $each) => dirname($each->formPath) === dirname($field->formPath)
                && $each->backendModel()
                && $this->values->current($each->path, $scope)->getScope() === $scope->type,
        );
    }

    /**
     * @param Field[] $fields
     * @return array<string, mixed>
     */
    private function form(array $fields, Scope $scope): array
    {
        $groups = [];
        foreach ($fields as $each) {
            $value = $this->values->current($each->path, $scope)->getValue();
            $groups = $this->put($groups, $each, ['value' => $each->posted($value), 'inherit' => false]);
        }
        return $groups;
    }

    /**
     * @param array<string, mixed> $groups
     * @param array<string, mixed> $entry
     * @return array<string, mixed>
     */
    private function put(array $groups, Field $field, array $entry): array
    {
        $parts = explode('/', $field->formPath);
        $place = implode('/groups/', array_slice($parts, 1, -1)) . '/fields/' . end($parts);
        return $this->arrays->set($place, $groups, $entry);
    }
}
