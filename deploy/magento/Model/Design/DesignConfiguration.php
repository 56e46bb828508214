<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Design;

use Magento\Framework\Exception\InputException;
use Magento\Theme\Api\DesignConfigRepositoryInterface;
use Magento\Theme\Model\Data\Design\ConfigFactory;
use Storehand\Companion\Api\Data\Config\Setting;
use Storehand\Companion\Api\Data\Config\SettingList;
use Storehand\Companion\Api\DesignConfigurationInterface;
use Storehand\Companion\Model\Config\AdminArea;
use Storehand\Companion\Model\Config\Field;
use Storehand\Companion\Model\Config\FormRules;
use Storehand\Companion\Model\Config\Scope;
use Storehand\Companion\Model\Config\Scopes;
use Storehand\Companion\Model\Config\Settings;
use Storehand\Companion\Model\Config\StaleCaches;
use Storehand\Companion\Model\Config\Values;

class DesignConfiguration implements DesignConfigurationInterface
{
    public function __construct(
        private readonly DesignConfigRepositoryInterface $repository,
        private readonly ConfigFactory $forms,
        private readonly AdminArea $adminArea,
        private readonly DesignFields $fields,
        private readonly Scopes $scopes,
        private readonly Settings $settings,
        private readonly Values $values,
        private readonly FormRules $rules,
        private readonly StaleCaches $caches,
    ) {
    }

    public function get(string $scope = Scope::DEFAULT, int $scopeId = 0): SettingList
    {
        $at = $this->scope($scope, $scopeId);
        $items = array_map(fn (Field $each) => $this->describe($each, $at), array_values($this->fields->all()));
        return new SettingList($items, count($items), $at->type, $at->id, $this->caches->names());
    }

    public function save(string $scope, int $scopeId, array $fields): bool
    {
        $at = $this->scope($scope, $scopeId);
        $wanted = [];
        foreach ($fields as $each) {
            $this->check($each->getName(), $at, $each->getValue());
            $wanted[$each->getName()] = $each->getValue();
        }
        $form = $this->forms->create($at->type, $at->id, $wanted);
        // The repository deletes the row of every field that it is given without a value.
        $attributes = $form->getExtensionAttributes();
        $attributes->setDesignConfigData(array_filter(
            $attributes->getDesignConfigData(),
            fn ($each) => array_key_exists($each->getFieldConfig()['field'], $wanted),
        ));
        $this->adminArea->save(fn () => $this->repository->save($form));
        $this->values->forget();
        $this->caches->mark();
        return true;
    }

    private function check(string $name, Scope $scope, ?string $value): void
    {
        $field = $this->fields->all()[$name] ?? throw new InputException(__('There is no design field %1.', $name));
        $setting = $this->describe($field, $scope);
        if ($setting->getWhyReadOnly()) {
            throw new InputException(__('%1 cannot be changed: %2.', $name, $setting->getWhyReadOnly()));
        }
        if ($value !== null) {
            $this->rules->check($field, $setting->getOptions(), $value);
        }
    }

    private function describe(Field $field, Scope $scope): Setting
    {
        return $this->settings->describe($field, $scope, $this->fields->options($field->label), null, inFull: true);
    }

    /** The one that Magento would save at. */
    private function scope(string $type, int $id): Scope
    {
        $asked = $this->scopes->get($type, $id);
        $form = $this->forms->create($asked->type, $asked->id);
        return $this->scopes->get($form->getScope(), (int) $form->getScopeId());
    }
}
