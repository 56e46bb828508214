<?php

declare(strict_types=1);

namespace Storehand\Companion\Api\Data\CatalogRules;

use Magento\Framework\Api\AbstractSimpleObject;

/**
 * A catalog price rule. In a request, a field that is left out stays as it is.
 *
 * It has setters because Magento fills a request's objects through them.
 */
class Rule extends AbstractSimpleObject
{
    /** @return int|null */
    public function getRuleId(): ?int
    {
        return $this->_get('rule_id');
    }

    /**
     * @param int|null $value
     * @return $this
     */
    public function setRuleId(?int $value): self
    {
        return $this->setData('rule_id', $value);
    }

    /** @return string|null */
    public function getName(): ?string
    {
        return $this->_get('name');
    }

    /**
     * @param string|null $value
     * @return $this
     */
    public function setName(?string $value): self
    {
        return $this->setData('name', $value);
    }

    /** @return string|null */
    public function getDescription(): ?string
    {
        return $this->_get('description');
    }

    /**
     * @param string|null $value
     * @return $this
     */
    public function setDescription(?string $value): self
    {
        return $this->setData('description', $value);
    }

    /** @return bool|null */
    public function getIsActive(): ?bool
    {
        return $this->_get('is_active');
    }

    /**
     * @param bool|null $value
     * @return $this
     */
    public function setIsActive(?bool $value): self
    {
        return $this->setData('is_active', $value);
    }

    /**
     * As 2026-03-31. An empty string clears it.
     *
     * @return string|null
     */
    public function getFromDate(): ?string
    {
        return $this->_get('from_date');
    }

    /**
     * @param string|null $value
     * @return $this
     */
    public function setFromDate(?string $value): self
    {
        return $this->setData('from_date', $value);
    }

    /** @return string|null */
    public function getToDate(): ?string
    {
        return $this->_get('to_date');
    }

    /**
     * @param string|null $value
     * @return $this
     */
    public function setToDate(?string $value): self
    {
        return $this->setData('to_date', $value);
    }

    /** @return int[]|null */
    public function getWebsiteIds(): ?array
    {
        return $this->_get('website_ids');
    }

    /**
     * @param int[]|null $value
     * @return $this
     */
    public function setWebsiteIds(?array $value): self
    {
        return $this->setData('website_ids', $value);
    }

    /** @return int[]|null */
    public function getCustomerGroupIds(): ?array
    {
        return $this->_get('customer_group_ids');
    }

    /**
     * @param int[]|null $value
     * @return $this
     */
    public function setCustomerGroupIds(?array $value): self
    {
        return $this->setData('customer_group_ids', $value);
    }

    /** @return string|null */
    public function getSimpleAction(): ?string
    {
        return $this->_get('simple_action');
    }

    /**
     * @param string|null $value
     * @return $this
     */
    public function setSimpleAction(?string $value): self
    {
        return $this->setData('simple_action', $value);
    }

    /** @return float|null */
    public function getDiscountAmount(): ?float
    {
        return $this->_get('discount_amount');
    }

    /**
     * @param float|null $value
     * @return $this
     */
    public function setDiscountAmount(?float $value): self
    {
        return $this->setData('discount_amount', $value);
    }

    /** @return int|null */
    public function getSortOrder(): ?int
    {
        return $this->_get('sort_order');
    }

    /**
     * @param int|null $value
     * @return $this
     */
    public function setSortOrder(?int $value): self
    {
        return $this->setData('sort_order', $value);
    }

    /** @return bool|null */
    public function getStopRulesProcessing(): ?bool
    {
        return $this->_get('stop_rules_processing');
    }

    /**
     * @param bool|null $value
     * @return $this
     */
    public function setStopRulesProcessing(?bool $value): self
    {
        return $this->setData('stop_rules_processing', $value);
    }

    /**
     * The tree in JSON, as Magento stores it.
     *
     * @return string|null
     */
    public function getConditionsSerialized(): ?string
    {
        return $this->_get('conditions_serialized');
    }

    /**
     * @param string|null $value
     * @return $this
     */
    public function setConditionsSerialized(?string $value): self
    {
        return $this->setData('conditions_serialized', $value);
    }

    /**
     * The classes in the tree that this store does not offer, and a new rule could not have.
     *
     * @return string[]|null
     */
    public function getUnknownConditions(): ?array
    {
        return $this->_get('unknown_conditions');
    }
}
