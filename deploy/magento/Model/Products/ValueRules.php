<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Products;

use Magento\Catalog\Model\Attribute\Backend as CatalogBackend;
use Magento\Catalog\Model\Product;
use Magento\Catalog\Model\Product\Attribute\Backend as ProductBackend;
use Magento\Catalog\Model\ResourceModel\Eav\Attribute;
use Magento\Eav\Model\Config;
use Magento\Eav\Model\Entity\Attribute\Backend as EavBackend;
use Magento\Framework\DataObject;
use Magento\Framework\Exception\LocalizedException;

/**
 * Which values can be written without a save of the product, and whether one is valid.
 */
class ValueRules
{
    // These only check or format a value. Any other backend may have work to do in a save.
    private const PLAIN_BACKENDS = [
        '',
        CatalogBackend\DefaultBackend::class,
        CatalogBackend\Startdate::class,
        EavBackend\ArrayBackend::class,
        EavBackend\Datetime::class,
        EavBackend\DefaultBackend::class,
        ProductBackend\Boolean::class,
        ProductBackend\Price::class,
        ProductBackend\Weight::class,
    ];
    private const PLAIN_INPUTS = [
        'boolean', 'date', 'multiselect', 'pagebuilder', 'price', 'select', 'text', 'textarea', 'texteditor', 'weight',
    ];
    // They decide the URL rewrites, shape a bundle, or need the right to edit a product's design.
    private const NEED_A_SAVE = [
        'url_key', 'url_path', 'visibility',
        'price_type', 'shipment_type', 'sku_type', 'weight_type',
        'custom_design', 'custom_design_from', 'custom_design_to', 'custom_layout', 'options_container', 'page_layout',
    ];
    private const FORMS = [
        'int' => '/^-?\d{1,9}$/D',
        'decimal' => '/^\d{1,14}(\.\d{1,6})?$/D',
        'datetime' => '/^\d{4}-\d\d-\d\d( \d\d:\d\d:\d\d)?$/D',
        'varchar' => '/^.{1,255}$/Dsu',
        'text' => '/^./su',
    ];

    /** @var array<int, array<string, Attribute>> */
    private array $bySet = [];

    public function __construct(private readonly Config $eav)
    {
    }

    /**
     * @param int $attributeSetId 0 for those of any set.
     * @return array<string, Attribute> By code.
     */
    public function attributes(int $attributeSetId = 0): array
    {
        return $this->bySet[$attributeSetId] ??= array_filter(
            $this->eav->getEntityAttributes(Product::ENTITY, new DataObject(['attribute_set_id' => $attributeSetId])),
            fn ($attribute) => isset(self::FORMS[$attribute->getBackendType()])
                && $attribute->getIsVisible()
                && !$attribute->getIsUnique()
                && in_array(ltrim((string) $attribute->getBackendModel(), '\\'), self::PLAIN_BACKENDS, true)
                && in_array($attribute->getFrontendInput(), self::PLAIN_INPUTS, true)
                && !in_array($attribute->getAttributeCode(), self::NEED_A_SAVE, true)
        );
    }

    /**
     * @param array<string, string> $product Its row of ProductTable.
     * @throws LocalizedException
     */
    public function check(array $product, string $code, ?string $value, bool $inView): void
    {
        $attribute = $this->attributes((int) $product['attribute_set_id'])[$code] ?? null;
        $why = match (true) {
            !isset($this->attributes()[$code]) => __('%1 cannot be set without a save of the product.', $code),
            !$attribute => __('%1 is not in the attribute set of the product.', $code),
            !in_array($product['type_id'], $attribute->getApplyTo() ?: [$product['type_id']], true)
                => __('A %1 product has no %2.', $product['type_id'], $code),
            $inView && $attribute->isScopeGlobal() => __('%1 is the same in all store views.', $code),
            $value === null => !$inView && ($attribute->getIsRequired() || $code === 'status')
                ? __('%1 cannot be empty.', $code)
                : null,
            !$this->fits($attribute, $value) => __('That is not a value that %1 can hold.', $code),
            default => null,
        };
        if ($why) {
            throw new LocalizedException($why);
        }
        if ($value !== null) {
            $attribute->getBackend()->validate(new DataObject([$code => $value]));
        }
    }

    private function fits(Attribute $attribute, string $value): bool
    {
        $type = $attribute->getBackendType();
        if (!preg_match(self::FORMS[$type], $value)) {
            return false;
        }
        if ($type === 'datetime') {
            $parsed = date_parse($value);
            return !$parsed['warning_count'] && !$parsed['error_count'];
        }
        return match ($attribute->getFrontendInput()) {
            'boolean' => in_array($value, ['0', '1'], true) || !array_diff([$value], $this->options($attribute)),
            'select' => !array_diff([$value], $this->options($attribute)),
            'multiselect' => !array_diff(explode(',', $value), $this->options($attribute)),
            default => true,
        };
    }

    /**
     * @return array<int|string> Also those within groups.
     */
    private function options(Attribute $attribute): array
    {
        $values = [];
        $options = $attribute->usesSource() ? $attribute->getSource()->getAllOptions() : [];
        array_walk_recursive($options, function ($entry, $key) use (&$values): void {
            if ($key === 'value' && $entry !== '') {
                $values[] = $entry;
            }
        });
        return $values;
    }
}
